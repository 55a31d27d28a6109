# Add to .gitlab-ci.yml, and set the CI/CD variable LOCKWARDEN_PACKAGE to the URL of your tarball.
# To use a service, also set LOCKWARDEN_URL and, masked, LOCKWARDEN_API_KEY. Without them the scan runs standalone.
# A service stores each scan in a project named after the repository, so its key needs the scope projects.scan.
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
    - npm install --global --ignore-scripts --allow-remote=all "${LOCKWARDEN_PACKAGE:?}"
  script:
    - lockwarden scan ${LOCKWARDEN_URL:+--project "$CI_PROJECT_PATH"} --format sarif --output lockwarden.sarif
  artifacts:
    when: always
    paths: [lockwarden.sarif]
    # Where your tier and version of GitLab read SARIF:
    # reports:
    #   sarif: lockwarden.sarif
