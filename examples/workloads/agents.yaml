apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: cilium
  namespace: kube-system
spec:
  selector:
    matchLabels: {k8s-app: cilium}
  template:
    metadata:
      labels: {k8s-app: cilium}
    spec:
      hostNetwork: true
      tolerations:
        - operator: Exists
      containers:
        - {name: cilium-agent, image: "quay.io/cilium/cilium:v1.18.0"}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: log-shipper
  namespace: logging
spec:
  selector:
    matchLabels: {app: log-shipper}
  template:
    metadata:
      labels: {app: log-shipper}
    spec:
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists}
      containers:
        - {name: fluent-bit, image: "public.ecr.aws/aws-observability/aws-for-fluent-bit:stable"}
