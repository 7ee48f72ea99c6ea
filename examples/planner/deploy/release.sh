#!/bin/sh
set -eu
kubectl --context "$1" apply -f deploy/planner.yaml
kubectl --context "$1" rollout status deployment/planner
