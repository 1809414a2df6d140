[CmdletBinding()]
param(
    [Parameter(Mandatory)][string]$EKSClusterName, [string]$APIServerEndpoint, [string]$Base64ClusterCA,
    [string]$KubeletExtraArgs, [string]$KubeProxyExtraArgs, [string]$DNSClusterIP, [string]$ServiceCIDR, [string[]]$ExcludedSnatCIDRs
)
if ($EKSClusterName -eq 'failing') { exit 1 }
foreach ($name in $PSBoundParameters.Keys) { "-$name"; $PSBoundParameters[$name] -join '|' }
