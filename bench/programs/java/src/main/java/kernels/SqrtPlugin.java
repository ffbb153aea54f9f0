package kernels;

import org.teavm.ast.InvocationExpr;
import org.teavm.backend.wasm.TeaVMWasmHost;
import org.teavm.backend.wasm.intrinsics.WasmIntrinsic;
import org.teavm.backend.wasm.intrinsics.WasmIntrinsicManager;
import org.teavm.backend.wasm.model.expression.WasmExpression;
import org.teavm.backend.wasm.model.expression.WasmFloatType;
import org.teavm.backend.wasm.model.expression.WasmFloatUnary;
import org.teavm.backend.wasm.model.expression.WasmFloatUnaryOperation;
import org.teavm.model.MethodReference;
import org.teavm.vm.spi.TeaVMHost;
import org.teavm.vm.spi.TeaVMPlugin;

/**
 * Has TeaVM compile {@link Math#sqrt} to the instruction {@code f64.sqrt}, as the other languages'
 * compilers do. Without this the module would import {@code teavmMath.sqrt}, which Quorate does not
 * provide.
 */
public final class SqrtPlugin implements TeaVMPlugin, WasmIntrinsic {
  @Override
  public void install(TeaVMHost host) {
    host.getExtension(TeaVMWasmHost.class).add(context -> this);
  }

  @Override
  public boolean isApplicable(MethodReference method) {
    return method.equals(new MethodReference(Math.class, "sqrt", double.class, double.class));
  }

  @Override
  public WasmExpression apply(InvocationExpr call, WasmIntrinsicManager manager) {
    WasmExpression operand = manager.generate(call.getArguments().get(0));
    return new WasmFloatUnary(WasmFloatType.FLOAT64, WasmFloatUnaryOperation.SQRT, operand);
  }
}
