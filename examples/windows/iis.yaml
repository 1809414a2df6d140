apiVersion: udgen/v1
kind: NodeGroup
name: iis
family: Windows2022
cluster:
  name: prod
taints: ["os=windows:NoSchedule"]
bootstrapArgs: [-ExcludedSnatCIDRs, "10.20.0.0/16,10.30.0.0/16"]
userData: |
  Add-MpPreference -ExclusionPath 'C:\ProgramData\containerd'
postBootstrap: |
  Set-Service kubelet -StartupType Automatic
