# Each group has the secret Made-up-7 and the word chrony, which the test changes in turn.
apiVersion: udgen/v1
kind: NodeGroup
name: variable
family: AL2023
userData: |
  #!/bin/bash
  export API_TOKEN=Made-up-7
  dnf install -y chrony
---
apiVersion: udgen/v1
kind: NodeGroup
name: second-use
family: AL2
userData: |
  #!/bin/bash
  export API_TOKEN=Made-up-7
  /opt/agent/register Made-up-7
  yum install -y chrony
---
apiVersion: udgen/v1
kind: NodeGroup
name: several-in-a-line
family: AL2023
userData: |
  #!/bin/bash
  TOKEN="a b Made-up-7" SECRET=c PASSWORD="d e" chrony '(secret)'
---
apiVersion: udgen/v1
kind: NodeGroup
name: base64-part
family: AL2023
userData: |
  #!/bin/bash
  # Zürich, where the accent makes this script a base64 part of several lines
  API_TOKEN=Made-up-7
  dnf install -y chrony
---
apiVersion: udgen/v1
kind: NodeGroup
name: masked-too-much
family: AL2023
userData: |
  #!/bin/bash
  mount -t cifs //files.example/a /mnt -o username=a,password=Made-up-7,vers=3.0,chrony
---
apiVersion: udgen/v1
kind: NodeGroup
name: not-masked
family: AL2023
userData: |
  #!/bin/bash
  mysql -pMade-up-7 chrony
---
apiVersion: udgen/v1
kind: NodeGroup
name: private-key
family: AL2023
userData: |
  #cloud-config
  packages: [chrony]
  write_files:
  - path: /etc/agent/key.pem
    content: |
      -----BEGIN PRIVATE KEY-----
      Made-up-7
      AAAA
      -----END PRIVATE KEY-----
---
apiVersion: udgen/v1
kind: NodeGroup
name: proxy
family: AL2023
proxy: {https: "http://build:Made-up-7@proxy.example:3128"}
userData: |
  #!/bin/bash
  dnf install -y chrony
---
apiVersion: udgen/v1
kind: NodeGroup
name: toml
family: Bottlerocket
userData: |
  [[settings.container-registry.credentials]]
  registry = "docker.io"
  username = "chrony"
  password = "Made-up-7"
---
apiVersion: udgen/v1
kind: NodeGroup
name: masked-command
family: Windows2022
userData: |
  $password = ConvertTo-SecureString -AsPlainText "Made-up-7" -Force
  Restart-Service chrony
---
apiVersion: udgen/v1
kind: NodeGroup
name: crlf
family: Custom
userData: "<powershell>\r\n$token = 'Made-up-7'\r\nchrony\r\n</powershell>\r\n"
