apiVersion: v2
name: sublet
description: Each pod's GPU use, in parts that add up to the card; and GPUs in eighths
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.28.0-0"
