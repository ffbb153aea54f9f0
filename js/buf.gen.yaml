version: v2
clean: true
inputs:
  - directory: ../protocol/src/main/proto
    exclude_paths:
      - ../protocol/src/main/proto/quorate/dispute.proto
      - ../protocol/src/main/proto/quorate/ics23.proto
plugins:
  - local: protoc-gen-es
    out: src/generated
    opt: [target=ts, import_extension=js]
