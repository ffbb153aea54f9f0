package io.quorate.machine.wasm;

import static java.util.stream.Collectors.toSet;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;

import io.quorate.protocol.Bytes;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.VarInsnNode;
import run.endive.compiler.internal.Compiler;
import run.endive.runtime.Instance;
import run.endive.runtime.Machine;
import run.endive.runtime.Memory;

/**
 * Loads a module's compiled classes, with their calls turned to our {@link Intrinsics}. No method
 * grows by that.
 */
final class Linker extends ClassLoader {
  private static final Set<String> INTRINSICS =
      Stream.of(Intrinsics.class.getDeclaredMethods())
          .filter(method -> Modifier.isPublic(method.getModifiers()))
          .map(method -> method.getName() + Type.getMethodDescriptor(method))
          .collect(toSet());

  private final Map<String, Bytes> unloaded;

  private Linker(Map<String, Bytes> classes) {
    super(Linker.class.getClassLoader());
    this.unloaded = new HashMap<>(classes);
  }

  /**
   * Returns what gives an instance its code. Every class is verified now, so that no call has to
   * wait for that.
   */
  static Function<Instance, Machine> load(Map<String, Bytes> classes) {
    Linker linker = new Linker(classes);
    try {
      for (String name : classes.keySet()) {
        Class.forName(name, true, linker);
      }
      var constructor =
          linker
              .loadClass(Compiler.DEFAULT_CLASS_NAME)
              .asSubclass(Machine.class)
              .getConstructor(Instance.class);
      return instance -> {
        try {
          return constructor.newInstance(instance);
        } catch (ReflectiveOperationException e) {
          throw new IllegalStateException(e);
        }
      };
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    Bytes compiled = unloaded.remove(name);
    if (compiled == null) {
      throw new ClassNotFoundException(name);
    }
    ClassReader in = new ClassReader(compiled.toArray());
    ClassNode parsed = new ClassNode();
    in.accept(parsed, 0);
    parsed.methods.forEach(method -> redirect(method.instructions));
    ClassWriter out = new ClassWriter(in, 0);
    parsed.accept(out);
    byte[] linked = out.toByteArray();
    return defineClass(name, linked, 0, linked.length);
  }

  private static void redirect(InsnList code) {
    for (AbstractInsnNode instruction : code.toArray()) {
      if (instruction instanceof MethodInsnNode call && call.getOpcode() == INVOKESTATIC) {
        if (call.name.equals("checkInterruption")) {
          code.remove(call);
        } else if (call.name.equals("readGlobal") || call.name.equals("writeGlobal")) {
          // Endive passes the instance, and has the memory in the local before that.
          ((VarInsnNode) call.getPrevious()).var--;
          call.desc =
              call.desc.replace(
                  Type.getDescriptor(Instance.class), Type.getDescriptor(Memory.class));
        }
        if (INTRINSICS.contains(call.name + call.desc)) {
          call.owner = Type.getInternalName(Intrinsics.class);
        }
      }
    }
  }
}
