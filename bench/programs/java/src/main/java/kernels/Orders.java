package kernels;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Generates orders as JSON, parses them, and serialises each customer's total. */
final class Orders {
  private record Order(long id, String customer, long quantity, long price) {}

  private Orders() {}

  static long run(int rounds) {
    var random = new Xorshift();
    int checksum = 0;
    for (int round = 0; round < rounds; round++) {
      var totals = new TreeMap<String, Long>();
      for (Order order : new Parser(generate(random)).orders()) {
        totals.merge(order.customer(), order.quantity() * order.price(), (a, b) -> a + b);
      }
      for (char c : serialise(totals).toCharArray()) {
        checksum = 31 * checksum + c;
      }
    }
    return checksum & 0xffff_ffffL;
  }

  private static String generate(Xorshift random) {
    var text = new StringBuilder("[");
    for (int id = 0; id < 1000; id++) {
      text.append(id == 0 ? "{\"id\":" : ",{\"id\":").append(id);
      text.append(",\"customer\":\"c").append(random.below(100));
      text.append("\",\"quantity\":").append(random.below(10) + 1);
      text.append(",\"price\":").append(random.below(10000)).append('}');
    }
    return text.append(']').toString();
  }

  private static String serialise(Map<String, Long> totals) {
    var text = new StringBuilder("{");
    for (var total : totals.entrySet()) {
      text.append(text.length() == 1 ? "\"" : ",\"");
      text.append(total.getKey()).append("\":").append(total.getValue().longValue());
    }
    return text.append('}').toString();
  }

  /** Reads the JSON that orders need: no escapes, signs or fractions. */
  private static final class Parser {
    private final String text;
    private int at;

    Parser(String text) {
      this.text = text;
    }

    List<Order> orders() {
      var orders = new ArrayList<Order>();
      expect('[');
      do {
        orders.add(order());
      } while (accept(','));
      expect(']');
      return orders;
    }

    private Order order() {
      long id = 0, quantity = 0, price = 0;
      String customer = "";
      expect('{');
      do {
        String field = string();
        expect(':');
        switch (field) {
          case "id" -> id = number();
          case "customer" -> customer = string();
          case "quantity" -> quantity = number();
          case "price" -> price = number();
          default -> throw new IllegalStateException("An order has an unknown field.");
        }
      } while (accept(','));
      expect('}');
      return new Order(id, customer, quantity, price);
    }

    private String string() {
      expect('"');
      String string = text.substring(at, text.indexOf('"', at));
      at += string.length() + 1;
      return string;
    }

    private long number() {
      long number = 0;
      while (text.charAt(at) >= '0' && text.charAt(at) <= '9') {
        number = 10 * number + (text.charAt(at++) - '0');
      }
      return number;
    }

    private boolean accept(char token) {
      while (text.charAt(at) == ' ' || text.charAt(at) == '\n') {
        at++;
      }
      if (text.charAt(at) != token) {
        return false;
      }
      at++;
      return true;
    }

    private void expect(char token) {
      if (!accept(token)) {
        throw new IllegalStateException("The orders are malformed.");
      }
    }
  }
}
