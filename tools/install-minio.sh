#!/usr/bin/env bash
# Provides FOLDER/bin/minio, an S3 server for the tests, unless there is one on the PATH.
set -euo pipefail
folder=${1:?usage: tools/install-minio.sh FOLDER}

if [[ -x $folder/bin/minio ]] || command -v minio >/dev/null; then
  exit 0
fi
if ! command -v micromamba >/dev/null; then
  echo "The S3 tests need the MinIO server. Put \`minio\` on the PATH (conda install -c conda-forge minio-server)," \
    "or install micromamba, and this will fetch it." >&2
  exit 1
fi
echo "The MinIO server is missing, and micromamba will now put conda-forge's minio-server into $folder"
micromamba create --yes --quiet --prefix "$(realpath -m "$folder")" --channel conda-forge minio-server
