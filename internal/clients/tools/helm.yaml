- name: Helm
  source: e2e/callers_helm_test.go
  command: true
  agents: [Helm/]
  wordings:
    - INSTALLATION FAILED
    - UPGRADE FAILED
    - "uninstall: Failed to"
    - uninstallation completed with
    - could not get information about the resource
    - server-side apply failed for object
    - "create: failed to create"
    - "update: failed to update"
    - "query: failed to query with labels"
    - "list: failed to list"
    - failed pre-install
    - failed post-install
    - "-upgrade hooks failed"
    # The first run of upgrade --install prints no INSTALLATION FAILED.
    - "Error: failed to list /v1, Kind="
    - "Error: failed to list apps/v1, Kind="
    - "Error: failed to list batch/v1, Kind="
    - "Error: failed to list rbac.authorization.k8s.io/v1, Kind="
  needs:
    - when:
        wordings: ["uninstall: Failed to", uninstallation completed with]
        verbs: [get, update, delete]
        resources: &stores [secrets, configmaps]
        namePrefix: &revision sh.helm.release.v1.
      grants: [{verbs: [get, list, update, delete]}]
      names: vary
      because: Helm's uninstall marks, reads and deletes every revision
      source: e2e/callers_helm_test.go
    - &storage
      when: {verbs: [update], resources: *stores, namePrefix: *revision, showsTool: true}
      grants: [{verbs: [get, list, create, update, delete]}]
      names: vary
      because: Helm stores each revision under a new name, and prunes old ones
      source: e2e/callers_helm_test.go
    - <<: *storage
      when: {wordings: ["create: failed to create"], verbs: [create], resources: *stores}
    - <<: *storage
      when: {wordings: ["UPGRADE FAILED: query: failed to query"], verbs: [list], resources: *stores}
    - <<: *storage
      when: {wordings: [INSTALLATION FAILED, UPGRADE FAILED], verbs: [get, delete], resources: *stores, namePrefix: *revision}
    - when: {wordings: [could not get information about the resource], verbs: [get]}
      grants: [{verbs: [create]}, {verbs: [patch], pinned: true}]
      names: stay
      because: Helm gets an object, then creates it or patches it
      source: e2e/callers_helm_test.go
    # Listing would give every secret, which only Helm 4 needs, and then says so.
    - &hook
      when: {wordings: &hooks [failed pre-install, failed post-install, "-upgrade hooks failed"], verbs: [delete], resources: [secrets]}
      grants: [{verbs: [get, patch], pinned: true}, {verbs: [create]}]
      names: stay
      because: Helm deletes the last run's hook, creates the next, and waits for it
      source: e2e/callers_helm_test.go
    - <<: *hook
      when: {wordings: *hooks, verbs: [delete]}
      grants: [{verbs: [get, patch], pinned: true}, {verbs: [create, list, watch]}]
    - &wait
      when: {wordings: &waits [", Kind="], verbs: [list], resources: [deployments.apps]}
      grants: [{verbs: [watch]}, {verbs: [list], resource: replicasets.apps}, {verbs: [list], resource: pods}]
      because: Helm waits for a Deployment by watching it, and listing its ReplicaSets and their pods
      source: e2e/callers_helm_test.go
    - <<: *wait
      when: {wordings: *waits, verbs: [list]}
      grants: [{verbs: [watch]}]
      because: Helm's wait lists, then watches
  advice:
    - when:
        kinds: [rbac, escalation, opaque]
        wordings:
          - INSTALLATION FAILED
          - UPGRADE FAILED
          - could not get information about the resource
          - server-side apply failed for object
          - failed pre-install
          - "create: failed to create"
          - "update: failed to update"
      text: "Helm stops at its first refusal, so more may follow. To get the whole role at once, record your helm command: rbactriage record --subject %SUBJECT -- helm ARGUMENTS"
      source: e2e/record_helm_test.go
    - when: {verbs: [update], resources: *stores, namePrefix: *revision}
      text: "Helm could not record the outcome, so the release may be left pending, and then refuses the next upgrade. Check with helm history. Run helm rollback if an earlier revision was deployed, or else helm uninstall."
      source: e2e/callers_helm_test.go
