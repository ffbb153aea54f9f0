package io.quorate.proxy;

/** Makes background threads that do not keep a program from ending. */
public final class Threads {
  private Threads() {}

  public static Thread daemon(String name, Runnable task) {
    Thread thread = new Thread(task, name);
    thread.setDaemon(true);
    return thread;
  }
}
