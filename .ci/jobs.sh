# Runs independent checks side by side. Each one's output is printed whole when it ends.

JOBS_AT_ONCE=3
job_ids=()

step() { printf '\n== %s (at %d s)\n' "$1" "$SECONDS"; }

# job NAME PROGRAM [ARGUMENT…]
job() {
  while (($(jobs -pr | wc -l) >= JOBS_AT_ONCE)); do sleep 0.2; done
  (
    began=$SECONDS verdict=passed
    output=$("${@:2}" 2>&1) || verdict=FAILED
    printf -- '-- %s: %s in %d s\n%s' "$1" $verdict $((SECONDS - began)) "${output:+$output$'\n'}"
    [ $verdict = passed ]
  ) &
  job_ids+=($!)
}

# Waits for every job, and fails if any did.
await_jobs() {
  local id status=0
  for id in "${job_ids[@]}"; do wait "$id" || status=1; done
  job_ids=()
  return $status
}
