Parameters:
  ClusterName: {Type: String, Default: prod}
  NodeRole: {Type: String}
  Subnets: {Type: "List<AWS::EC2::Subnet::Id>"}
  Team: {Type: String, Default: web}

Resources:
  Template:
    Type: AWS::EC2::LaunchTemplate
    Properties:
      LaunchTemplateData:
        BlockDeviceMappings:
          - DeviceName: /dev/sda1
            Ebs: {VolumeSize: 100, VolumeType: gp3}
        UserData:
          Fn::Base64: !Sub |
            MIME-Version: 1.0
            Content-Type: multipart/mixed; boundary="B"

            --B
            Content-Type: application/node.eks.aws

            apiVersion: node.eks.aws/v1alpha1
            kind: NodeConfig
            spec:
              kubelet:
                flags:
                  - --node-labels=team=${Team}
            --B--

  Web:
    Type: AWS::EKS::Nodegroup
    Properties:
      ClusterName: !Ref ClusterName
      AmiType: AL2023_x86_64_STANDARD
      NodeRole: !Ref NodeRole
      Subnets: !Ref Subnets
      LaunchTemplate:
        Id: !Ref Template
        Version: !GetAtt Template.LatestVersionNumber
