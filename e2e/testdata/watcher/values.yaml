rbac:
  create: true
  services: false
  secrets: false
  extraRules: []
