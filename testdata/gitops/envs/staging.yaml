cluster: staging
gcHigh: 70
