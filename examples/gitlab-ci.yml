# Add this job to .gitlab-ci.yml, and set the variable LORE_SOURCE to where you get lore from, such
# as git+https://HOST/OWNER/lore@COMMIT. It needs no token beyond the job's own.
lore:
  image: python:3.11
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  before_script:
    # -I, so that Python imports nothing from the merge request.
    - python -I -m pip install --quiet "$LORE_SOURCE"
  script:
    - lore-why ci
    - >-
      lore-why review "$CI_MERGE_REQUEST_DIFF_BASE_SHA..$CI_COMMIT_SHA"
      --format markdown --shared-only --fail-on constraint > lore-review.md
  after_script:
    - cat lore-review.md
  artifacts:
    when: always
    expose_as: lore review
    paths: [lore-review.md]
