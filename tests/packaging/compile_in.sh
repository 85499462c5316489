#!/usr/bin/env bash
# compile_in.sh FOLDER COMMAND... runs a compiler's command in FOLDER, with its outputs where they
# were meant to go. ccache then sees the paths that it saw in the main build.
set -euo pipefail
command=() previous=
for word in "${@:2}"; do
  [[ $previous != -o && $previous != -MF || $word == /* ]] || word=$PWD/$word
  command+=("$word")
  previous=$word
done
cd "$1"
exec "${command[@]}"
