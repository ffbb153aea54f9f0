package kernels;

/**
 * A star and four planets in nearly circular orbits, in units that make the gravitational constant
 * 1.
 */
final class NBody {
  private static final class Body {
    double x, y, z, vx, vy, vz;
    final double mass;

    Body(double x, double y, double z, double vx, double vy, double vz, double mass) {
      this.x = x;
      this.y = y;
      this.z = z;
      this.vx = vx;
      this.vy = vy;
      this.vz = vz;
      this.mass = mass;
    }
  }

  private NBody() {}

  static long run(int steps) {
    Body[] bodies = {
      new Body(0, 0, 0, 0, 0, 0, 40),
      new Body(5, 0, 0.1, 0, 2.83, 0, 0.04),
      new Body(0, 10, -0.2, -2, 0, 0, 0.01),
      new Body(-20, 0, 0.3, 0, -1.41, 0, 0.002),
      new Body(0, -30, -0.4, 1.15, 0, 0, 0.002),
    };
    for (int step = 0; step < steps; step++) {
      advance(bodies, 0.01);
    }
    return (long) (energy(bodies) * 1e9);
  }

  private static void advance(Body[] bodies, double dt) {
    for (int i = 0; i < bodies.length; i++) {
      Body a = bodies[i];
      for (int j = i + 1; j < bodies.length; j++) {
        Body b = bodies[j];
        double dx = a.x - b.x, dy = a.y - b.y, dz = a.z - b.z;
        double square = dx * dx + dy * dy + dz * dz;
        double pull = dt / (square * Math.sqrt(square));
        a.vx -= dx * b.mass * pull;
        a.vy -= dy * b.mass * pull;
        a.vz -= dz * b.mass * pull;
        b.vx += dx * a.mass * pull;
        b.vy += dy * a.mass * pull;
        b.vz += dz * a.mass * pull;
      }
      a.x += dt * a.vx;
      a.y += dt * a.vy;
      a.z += dt * a.vz;
    }
  }

  private static double energy(Body[] bodies) {
    double sum = 0;
    for (int i = 0; i < bodies.length; i++) {
      Body a = bodies[i];
      sum += 0.5 * a.mass * (a.vx * a.vx + a.vy * a.vy + a.vz * a.vz);
      for (int j = i + 1; j < bodies.length; j++) {
        Body b = bodies[j];
        double dx = a.x - b.x, dy = a.y - b.y, dz = a.z - b.z;
        sum -= a.mass * b.mass / Math.sqrt(dx * dx + dy * dy + dz * dz);
      }
    }
    return sum;
  }
}
