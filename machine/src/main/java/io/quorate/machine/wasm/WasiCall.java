package io.quorate.machine.wasm;

import io.quorate.protocol.Bytes;

/** The functions of WASI preview 1. A module may import them all, and {@link Wasi} answers. */
@SuppressWarnings("ImmutableEnumChecker") // Bytes never shows its array.
public enum WasiCall implements HostImport {
  ARGS_GET("ii"),
  ARGS_SIZES_GET("ii"),
  CLOCK_RES_GET("ii"),
  CLOCK_TIME_GET("iIi"),
  ENVIRON_GET("ii"),
  ENVIRON_SIZES_GET("ii"),
  FD_ADVISE("iIIi"),
  FD_ALLOCATE("iII"),
  FD_CLOSE("i"),
  FD_DATASYNC("i"),
  FD_FDSTAT_GET("ii"),
  FD_FDSTAT_SET_FLAGS("ii"),
  FD_FDSTAT_SET_RIGHTS("iII"),
  FD_FILESTAT_GET("ii"),
  FD_FILESTAT_SET_SIZE("iI"),
  FD_FILESTAT_SET_TIMES("iIIi"),
  FD_PREAD("iiiIi"),
  FD_PRESTAT_DIR_NAME("iii"),
  FD_PRESTAT_GET("ii"),
  FD_PWRITE("iiiIi"),
  FD_READ("iiii"),
  FD_READDIR("iiiIi"),
  FD_RENUMBER("ii"),
  FD_SEEK("iIii"),
  FD_SYNC("i"),
  FD_TELL("ii"),
  FD_WRITE("iiii"),
  PATH_CREATE_DIRECTORY("iii"),
  PATH_FILESTAT_GET("iiiii"),
  PATH_FILESTAT_SET_TIMES("iiiiIIi"),
  PATH_LINK("iiiiiii"),
  PATH_OPEN("iiiiiIIii"),
  PATH_READLINK("iiiiii"),
  PATH_REMOVE_DIRECTORY("iii"),
  PATH_RENAME("iiiiii"),
  PATH_SYMLINK("iiiii"),
  PATH_UNLINK_FILE("iii"),
  POLL_ONEOFF("iiii"),
  PROC_EXIT("i"),
  PROC_RAISE("i"),
  RANDOM_GET("ii"),
  SCHED_YIELD(""),
  SOCK_ACCEPT("iii"),
  SOCK_RECV("iiiiii"),
  SOCK_SEND("iiiii"),
  SOCK_SHUTDOWN("ii");

  private final Bytes parameters;

  /** Takes an i for each parameter that is an i32, and an I for each i64. */
  WasiCall(String parameters) {
    this.parameters = Bytes.fromHex(parameters.replace("i", "7f").replace("I", "7e"));
  }

  @Override
  public String module() {
    return "wasi_snapshot_preview1";
  }

  /** Each returns an error number, but for the one that does not return. */
  @Override
  public Signature signature() {
    return new Signature(
        parameters, this == PROC_EXIT ? Bytes.EMPTY : Bytes.EMPTY.append(Signature.I32));
  }
}
