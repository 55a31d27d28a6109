# Save as azure-pipelines.yml, and set the pipeline variable LOCKWARDEN_PACKAGE to the URL of your tarball.
# To use a service, also set LOCKWARDEN_URL and, as a secret, LOCKWARDEN_API_KEY. Without them the scan runs standalone.
# A service stores each scan in a project named after the repository, so its key needs the scope projects.scan.
trigger: [main]

pool:
  vmImage: ubuntu-latest

variables:
  LOCKWARDEN_CACHE_DIR: $(Pipeline.Workspace)/lockwarden-cache

steps:
  - task: UseNode@1
    inputs:
      version: 24.x
  - task: Cache@2
    inputs:
      path: $(LOCKWARDEN_CACHE_DIR)
      key: 'lockwarden | "$(Build.BuildId)"'
      restoreKeys: lockwarden
  # Saving the cache fails without its folder, which a scan by a service does not make.
  - bash: mkdir -p "$LOCKWARDEN_CACHE_DIR" && npm install --global --ignore-scripts --allow-remote=all "${LOCKWARDEN_PACKAGE:?}"
    displayName: Install Lockwarden
  - bash: lockwarden scan ${LOCKWARDEN_URL:+--project "$BUILD_REPOSITORY_NAME"} --format sarif --output "$BUILD_ARTIFACTSTAGINGDIRECTORY/lockwarden.sarif"
    displayName: Scan
    env:
      # A secret reaches a script only when it is named here.
      LOCKWARDEN_API_KEY: $(LOCKWARDEN_API_KEY)
  # The SARIF SAST Scans Tab extension shows the artifact of this name.
  - task: PublishBuildArtifacts@1
    condition: succeededOrFailed()
    inputs:
      PathtoPublish: $(Build.ArtifactStagingDirectory)
      ArtifactName: CodeAnalysisLogs
