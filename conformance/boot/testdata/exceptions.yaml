# The cases of the sweep on which the verdict of this node and udgen's may differ, with the finding that udgen gives.
# A verdict that varies, by host or by run, is not held against the recorded one.
- reason: A node has the file or the cgroup only if its image does, and this one does not.
  warning: depends-on-node
  cases:
    - --bootstrap-kubeconfig=1
    - --bootstrap-kubeconfig=misspelt
    - --config=1
    - --config=misspelt
    - --config-dir=1
    - --config-dir=misspelt
    - --image-credential-provider-bin-dir=1
    - --image-credential-provider-bin-dir=misspelt
    - --image-credential-provider-config=1
    - --image-credential-provider-config=misspelt
    - --kubeconfig=1
    - --kubeconfig=misspelt
    - "authentication: {x509: {clientCAFile: misspelt}}"
    - "cgroupRoot: /missing"
    - "cgroupRoot: misspelt"
    - "containerRuntimeEndpoint: misspelt"
    - "containerRuntimeEndpoint: unix:///run/other.sock"
    - "imageServiceEndpoint: misspelt"
    - "serverTLSBootstrap: false, tlsCertFile: /missing.crt"
    - "serverTLSBootstrap: false, tlsCertFile: /missing.crt, tlsPrivateKeyFile: /missing.key"
    - "tlsCertFile: misspelt"
    - "tlsPrivateKeyFile: misspelt"
    - "enforceNodeAllocatable: [pods, kube-reserved]"
    - "enforceNodeAllocatable: [pods, system-reserved]"
    - "enforceNodeAllocatable: [pods, system-reserved-compressible]"
    - "enforceNodeAllocatable: [system-reserved], systemReservedCgroup: /missing"
- reason: It depends on the instance's address, memory, CPUs or NUMA nodes.
  warning: depends-on-node
  varies: true
  cases:
    - "address: 10.9.9.9"
    - "evictionHard: {memory.available: 100Ti}"
    - "kubeReserved: {memory: 100Ti}"
    - 'kubeReserved: {cpu: "1000"}'
    - 'reservedSystemCPUs: "900", kubeReservedCgroup: "", systemReservedCgroup: ""'
    - "memoryManagerPolicy: Static, reservedMemory: [{numaNode: 0, limits: {memory: 1Gi}}]"
    - >-
      memoryManagerPolicy: Static, kubeReserved: {cpu: 100m, memory: 1Gi, ephemeral-storage: 1Gi},
      evictionHard: {memory.available: 100Mi, nodefs.available: 10%, nodefs.inodesFree: 5%},
      reservedMemory: [{numaNode: 9, limits: {memory: 1124Mi}}]
- reason: It depends on the name that the cluster maps the node's role to, or on whether it signs client certificates.
  warning: depends-on-node
  cases: [--hostname-override=1, --hostname-override=misspelt, "rotateCertificates: true"]
- reason: Two of kubelet's servers race for the port.
  warning: depends-on-node
  varies: true
  cases: ["port: 10248", "readOnlyPort: 10248", "healthzPort: 10250"]
- reason: AL2023 has cgroup v2, where these are valid, and this node has v1. The finding is a note.
  warning: depends-on-node
  varies: true
  cases:
    - "failCgroupV1: true"
    - "singleProcessOOMKill: false"
    - "memorySwap: {swapBehavior: LimitedSwap}"
    - "memorySwap: {swapBehavior: LimitedSwap}, featureGates: {NodeSwap: true}"
- reason: Kubelet skips the address and joins, so its pods have no DNS.
  refused: true
  cases: ["clusterDNS: [misspelt]"]
- reason: A kubelet before 1.36 ignores the field whatever its type, and a later one refuses this.
  refused: true
  cases: ["tlsCurvePreferences: [X25519]"]
