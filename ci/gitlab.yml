spec:
  inputs:
    image:
      description: presync's image, in the release that your hosts run
    args:
      description: The apps to check and any other options of "plugin check", as words
      default: --fleet
    fail-on:
      description: In a merge request, fail for any error or only for those that are new
      options: [any, new]
      default: any
    stage:
      default: test
---
presync:
  stage: $[[ inputs.stage ]]
  image:
    name: $[[ inputs.image ]]
    entrypoint: [""]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    ARGS: $[[ inputs.args ]]
    FAIL_ON: $[[ inputs.fail-on ]]
    # The runner checks out as another user than the image's.
    GIT_CONFIG_COUNT: "1"
    GIT_CONFIG_KEY_0: safe.directory
    GIT_CONFIG_VALUE_0: $CI_PROJECT_DIR
    PRESYNC_CACHE: /tmp/presync-cache
  script:
    - |
      # A dot-folder, which no app reads.
      mkdir -p .presync-report
      plugin check $ARGS --format junit > .presync-report/junit.xml || [ $? -eq 1 ]
      plugin check $ARGS --format html > .presync-report/report.html || [ $? -eq 1 ]
      # A merged results pipeline has the target's newest commit in it too.
      base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-}}
      if [ -n "$base" ]; then
        git cat-file -e "$base^{commit}" 2> /dev/null || git fetch --quiet --depth=1 origin "$base"
        plugin diff $ARGS --base "$base" --fail-on "$FAIL_ON"
      else
        plugin check $ARGS
      fi
  artifacts:
    when: always
    expose_as: presync report
    paths: [.presync-report/report.html]
    reports:
      junit: .presync-report/junit.xml
