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
  needs:
    - when:
        wordings: ["uninstall: Failed to", uninstallation completed with]
        verbs: [get, update, delete]
        resources: &stores [secrets, configmaps]
        namePrefix: &revision sh.helm.release.v1.
      grants: [{verbs: [get, list, update, delete]}]
      namesVary: true
      because: Helm's uninstall marks, reads and deletes every revision
      source: e2e/callers_helm_test.go
    - &storage
      when: {verbs: [update], resources: *stores, namePrefix: *revision, showsTool: true}
      grants: [{verbs: [get, list, create, update, delete]}]
      namesVary: true
      because: Helm stores each revision under a new name, and prunes old ones
      source: e2e/callers_helm_test.go
    - <<: *storage
      when: {wordings: ["create: failed to create"], verbs: [create], resources: *stores}
    - <<: *storage
      when: {wordings: ["UPGRADE FAILED: query: failed to query"], verbs: [list], resources: *stores}
    - <<: *storage
      when: {wordings: [INSTALLATION FAILED, UPGRADE FAILED], verbs: [get, delete], resources: *stores, namePrefix: *revision}
    - when: {wordings: [could not get information about the resource], verbs: [get]}
      grants: &writes [{verbs: [create]}, {verbs: [patch], pinned: true}]
      because: Helm gets an object, then creates it or patches it
      source: e2e/callers_helm_test.go
  advice:
    - when: &writing {kinds: [rbac, escalation, opaque], wordings: [INSTALLATION FAILED, UPGRADE FAILED, server-side apply failed for object, "create: failed to create", "update: failed to update"]}
      text: "Helm stops at its first refusal, so more may follow. To get the whole role at once, put this before your helm command: rbactriage record --subject %SUBJECT -- helm …"
      source: e2e/record_helm_test.go
    - when: {verbs: [update], resources: *stores, namePrefix: *revision}
      text: "Helm could not record the outcome, so the release may be left pending, and then refuses the next upgrade. Check with helm history. Run helm rollback if an earlier revision was deployed, or else helm uninstall."
      source: e2e/callers_helm_test.go
