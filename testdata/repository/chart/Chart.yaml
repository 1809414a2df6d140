apiVersion: v2
name: nodes
version: 1.0.0
