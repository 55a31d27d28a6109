# Add to .gitlab-ci.yml, and set the CI/CD variable LOCKWARDEN_PACKAGE to the URL of your tarball.
# To use a service, also set LOCKWARDEN_URL and, masked, LOCKWARDEN_API_KEY. Without them the scan runs standalone.
lockwarden:
  stage: test
  image: node:24
  needs: []
  variables:
    # GitLab caches only what lies inside the project's folder.
    LOCKWARDEN_CACHE_DIR: $CI_PROJECT_DIR/.lockwarden-cache
  cache:
    key: lockwarden
    paths: [.lockwarden-cache]
    when: always
  before_script:
    - npm install --global --ignore-scripts "${LOCKWARDEN_PACKAGE:?}"
  script:
    - lockwarden scan --format sarif --output lockwarden.sarif
  artifacts:
    when: always
    paths: [lockwarden.sarif]
    # Where your tier and version of GitLab read SARIF:
    # reports:
    #   sarif: lockwarden.sarif
