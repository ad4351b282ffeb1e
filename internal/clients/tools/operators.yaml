- name: ingress-nginx
  source: https://github.com/kubernetes/ingress-nginx/blob/dbb11b92dd/pkg/flags/flags.go#L107
  accounts: ["ingress-nginx", "*-ingress-nginx"]
  namespaces:
    takes: one
    setting: "--watch-namespace=%NS (Helm: controller.scope.enabled=true, controller.scope.namespace=%NS)"
    source: https://github.com/kubernetes/ingress-nginx/blob/dbb11b92dd/pkg/flags/flags.go#L107

- name: cert-manager
  source: https://github.com/cert-manager/cert-manager/blob/2d0d7f7f74/cmd/controller/app/options/options.go#L77
  accounts: ["cert-manager", "*-cert-manager"]
  apis: [cert-manager.io, acme.cert-manager.io]
  namespaces:
    takes: one
    setting: "--namespace=%NS, which also turns ClusterIssuers off (Helm: extraArgs={--namespace=%NS})"
    source: https://github.com/cert-manager/cert-manager/blob/2d0d7f7f74/cmd/controller/app/options/options.go#L77

- name: kube-state-metrics
  source: https://github.com/kubernetes/kube-state-metrics/blob/c92fe0c5ce/pkg/options/options.go#L186
  accounts: ["kube-state-metrics", "*-kube-state-metrics"]
  namespaces:
    takes: list
    setting: "--namespaces=%NS (Helm: namespaces=%NS, rbac.useClusterRole=false)"
    source: https://github.com/kubernetes/kube-state-metrics/blob/c92fe0c5ce/pkg/options/options.go#L186

- name: prometheus-operator
  source: https://github.com/prometheus-operator/prometheus-operator/blob/6adcebc507/cmd/operator/main.go#L174
  accounts: ["prometheus-operator", "*-prometheus-operator", "prometheus-stack-operator", "*-prometheus-stack-operator"]
  apis: [monitoring.coreos.com]
  namespaces:
    takes: list
    setting: "--namespaces=%NS (kube-prometheus-stack: prometheusOperator.namespaces.additional={%NS})"
    source: https://github.com/prometheus-operator/prometheus-operator/blob/6adcebc507/cmd/operator/main.go#L174

- name: Strimzi
  source: https://github.com/strimzi/strimzi-kafka-operator/blob/8541da1e33/cluster-operator/src/main/java/io/strimzi/operator/cluster/ClusterOperatorConfig.java#L134
  accounts: ["strimzi", "*-strimzi"]
  apis: [kafka.strimzi.io, core.strimzi.io]
  namespaces:
    takes: list
    setting: "STRIMZI_NAMESPACE=%NS (Helm: watchNamespaces={%NS}, watchAnyNamespace=false)"
    source: https://github.com/strimzi/strimzi-kafka-operator/blob/8541da1e33/cluster-operator/src/main/java/io/strimzi/operator/cluster/ClusterOperatorConfig.java#L134

- name: KEDA
  source: https://github.com/kedacore/charts/blob/1444d00d90/keda/templates/manager/deployment.yaml#L154
  accounts: ["keda", "*-keda"]
  apis: [keda.sh, eventing.keda.sh]
  namespaces:
    takes: list
    setting: "WATCH_NAMESPACE=%NS (Helm: watchNamespace=%NS)"
    source: https://github.com/kedacore/charts/blob/1444d00d90/keda/templates/manager/deployment.yaml#L154

- name: Flux kustomize-controller
  source: https://github.com/fluxcd/kustomize-controller/blob/186fb3b291/docs/README.md#L37
  accounts: ["kustomize-controller", "*-kustomize-controller"]
  apis: [kustomize.toolkit.fluxcd.io]
  namespaces:
    takes: own
    setting: "--watch-all-namespaces=false"
    source: https://github.com/fluxcd/kustomize-controller/blob/186fb3b291/docs/README.md#L37

- name: Argo Workflows
  source: https://github.com/argoproj/argo-workflows/blob/08b71019a9/docs/managed-namespace.md
  accounts: ["argo-workflow", "*-argo-workflow", "workflow-controller", "*-workflow-controller"]
  apis: [workflows.argoproj.io, workflowtemplates.argoproj.io, cronworkflows.argoproj.io]
  namespaces:
    takes: one
    setting: "--namespaced --managed-namespace %NS (Helm, for its own namespace: singleNamespace=true)"
    source: https://github.com/argoproj/argo-workflows/blob/08b71019a9/docs/managed-namespace.md

- name: external-secrets
  source: https://github.com/external-secrets/external-secrets/blob/cc5bfbc223/cmd/controller/root.go#L369
  accounts: ["external-secrets", "*-external-secrets"]
  apis: [external-secrets.io, generators.external-secrets.io]
  namespaces:
    takes: one
    setting: "--namespace=%NS, with the three --enable-cluster-*-reconciler flags false (Helm: scopedNamespace=%NS, scopedRBAC=true)"
    source: https://github.com/external-secrets/external-secrets/blob/cc5bfbc223/cmd/controller/root.go#L369

- name: external-dns
  source: https://github.com/kubernetes-sigs/external-dns/blob/2bf1bf8af2/pkg/apis/externaldns/types.go#L544
  accounts: ["external-dns", "*-external-dns"]
  apis: [externaldns.k8s.io]
  namespaces:
    takes: one
    setting: "--namespace=%NS (Helm: namespaced=true, sourceNamespace=%NS)"
    source: https://github.com/kubernetes-sigs/external-dns/blob/2bf1bf8af2/pkg/apis/externaldns/types.go#L544

- name: Traefik
  source: https://github.com/traefik/traefik-helm-chart/blob/a8a66d0098/traefik/templates/_podtemplate.tpl#L575
  accounts: ["traefik", "*-traefik"]
  apis: [traefik.io, traefik.containo.us]
  namespaces:
    takes: list
    setting: "--providers.kubernetescrd.namespaces=%NS and --providers.kubernetesingress.namespaces=%NS (Helm: providers.kubernetesCRD.namespaces, providers.kubernetesIngress.namespaces)"
    source: https://github.com/traefik/traefik-helm-chart/blob/a8a66d0098/traefik/templates/_podtemplate.tpl#L575

- name: ECK
  source: https://github.com/elastic/cloud-on-k8s/blob/7b93383d8e/pkg/controller/common/operator/flags.go#L42
  accounts: ["elastic-operator", "*-elastic-operator", "eck-operator", "*-eck-operator"]
  apis: [k8s.elastic.co]
  namespaces:
    takes: list
    setting: "--namespaces=%NS (Helm: managedNamespaces={%NS}, createClusterScopedResources=false)"
    source: https://github.com/elastic/cloud-on-k8s/blob/7b93383d8e/pkg/controller/common/operator/flags.go#L42

- name: CloudNativePG
  source: https://github.com/cloudnative-pg/charts/blob/b21ad2dac7/charts/cloudnative-pg/values.yaml#L87
  accounts: ["cloudnative-pg", "*-cloudnative-pg", "cnpg", "*-cnpg"]
  apis: [postgresql.cnpg.io]
  namespaces:
    takes: list
    setting: "WATCH_NAMESPACE=%NS (Helm, for its own namespace: config.clusterWide=false)"
    source: https://github.com/cloudnative-pg/charts/blob/b21ad2dac7/charts/cloudnative-pg/values.yaml#L87

- name: garm-operator
  source: https://github.com/mercedes-benz/garm-operator/blob/fc15e56005/pkg/flags/flags.go#L28
  accounts: ["garm-operator", "*-garm-operator"]
  apis: [garm-operator.mercedes-benz.com]
  namespaces:
    takes: one
    setting: "--operator-watch-namespace=%NS (or OPERATOR_WATCH_NAMESPACE=%NS, or operator.watchNamespace in its config file)"
    source: https://github.com/mercedes-benz/garm-operator/blob/fc15e56005/pkg/flags/flags.go#L28

- name: kopf
  source: https://github.com/nolar/kopf/blob/60d02aefb1/kopf/cli.py#L65
  accounts: ["kopf", "*-kopf"]
  apis: [kopf.dev]
  namespaces:
    takes: list
    setting: "kopf run with one --namespace for each of %NS, in place of --all-namespaces"
    source: https://github.com/nolar/kopf/blob/60d02aefb1/kopf/cli.py#L65

- name: Spark operator
  source: https://github.com/kubeflow/spark-operator/blob/38082f3318/cmd/operator/controller/start.go#L212
  accounts: ["spark-operator", "*-spark-operator"]
  apis: [sparkoperator.k8s.io]
  namespaces:
    takes: list
    setting: "--namespaces=%NS (Helm: spark.jobNamespaces={%NS})"
    source: https://github.com/kubeflow/spark-operator/blob/38082f3318/cmd/operator/controller/start.go#L212

- name: Reloader
  source: https://github.com/stakater/Reloader/blob/655a2b3814/deployments/kubernetes/chart/reloader/templates/deployment.yaml#L154
  accounts: ["reloader", "*-reloader"]
  namespaces:
    takes: list
    setting: "--namespaces=%NS (Helm: reloader.watchGlobally=false, reloader.namespaces={%NS})"
    source: https://github.com/stakater/Reloader/blob/655a2b3814/deployments/kubernetes/chart/reloader/templates/deployment.yaml#L154

- name: grafana-operator
  source: https://github.com/grafana/grafana-operator/blob/60d3ebd2b2/main.go#L85
  accounts: ["grafana-operator", "*-grafana-operator"]
  apis: [grafana.integreatly.org]
  namespaces:
    takes: list
    setting: "WATCH_NAMESPACE=%NS (Helm: namespaceScope=true, watchNamespaces=%NS)"
    source: https://github.com/grafana/grafana-operator/blob/60d3ebd2b2/main.go#L85

- name: RabbitMQ cluster-operator
  source: https://github.com/rabbitmq/cluster-operator/blob/06cda8e8e1/cmd/main.go#L127
  accounts: ["rabbitmq-cluster-operator", "*-rabbitmq-cluster-operator"]
  apis: [rabbitmqclusters.rabbitmq.com]
  namespaces:
    takes: list
    setting: "OPERATOR_SCOPE_NAMESPACE=%NS"
    source: https://github.com/rabbitmq/cluster-operator/blob/06cda8e8e1/cmd/main.go#L127
