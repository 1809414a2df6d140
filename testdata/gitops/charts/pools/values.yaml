cluster: ""
gcHigh: 85
