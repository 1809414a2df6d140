cluster: prod
maxPods: 58
