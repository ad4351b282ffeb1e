image: web:1.0
replicas: 1
