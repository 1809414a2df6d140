apiVersion: udgen/v1
kind: NodeGroup
name: every-field
family: AL2023
launch:
  keyName: debug
  tags: {team: ml, empty: ""}
  blockDeviceMappings:
    - deviceName: /dev/xvda
      rootVolume: true
      ebs: {volumeSize: 100G, volumeType: gp3, iops: 4000, throughput: 250, encrypted: true, kmsKeyID: alias/nodes, deleteOnTermination: true}
    - deviceName: /dev/xvdb
      ebs: {snapshotID: snap-0123, volumeInitializationRate: 200}
  metadataOptions: {httpPutResponseHopLimit: 2}
  networkInterfaces:
    - {networkCardIndex: 0, deviceIndex: 0, interfaceType: interface}
    - {networkCardIndex: 1, deviceIndex: 0, interfaceType: efa-only}
  associatePublicIPAddress: false
  ipPrefixCount: 1
  connectionTracking: {tcpEstablishedTimeout: 300}
  capacityReservationSelectorTerms: [{id: cr-0123}]
  placementGroupSelector: {name: close}
  cpuOptions: {nestedVirtualization: enabled}
  detailedMonitoring: true
