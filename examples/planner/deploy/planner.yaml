apiVersion: apps/v1
kind: Deployment
metadata:
  name: planner
spec:
  replicas: 2
  selector:
    matchLabels: { app: planner }
  template:
    metadata:
      labels: { app: planner }
    spec:
      containers:
        - name: planner
          image: planner:1.4.0
          envFrom:
            - secretRef: { name: planner }
