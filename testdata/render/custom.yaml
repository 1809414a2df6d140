apiVersion: udgen/v1
kind: NodeGroup
name: custom-script
family: Custom
userData:
  - content: |
      #!/bin/bash
      /etc/eks/bootstrap.sh prod
