apiVersion: v2
name: pools
version: 0.1.0
