cluster: prod
