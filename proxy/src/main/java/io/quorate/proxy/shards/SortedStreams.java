package io.quorate.proxy.shards;

import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Joins the answers of several shards into the order of one tree. */
final class SortedStreams {
  private record Head<T>(T item, Iterator<T> rest) {}

  private SortedStreams() {}

  /**
   * Merges streams that are each in order. Items that are equal in that order are combined into
   * one.
   */
  static <T> Stream<T> merge(
      List<Stream<T>> parts, Comparator<T> order, BinaryOperator<T> combine) {
    if (parts.size() == 1) {
      return parts.get(0);
    }
    Queue<Head<T>> heads = new PriorityQueue<>(Comparator.comparing(Head::item, order));
    Consumer<Iterator<T>> advance =
        part -> {
          if (part.hasNext()) {
            heads.add(new Head<>(part.next(), part));
          }
        };
    parts.stream().map(Stream::iterator).forEach(advance);
    return Stream.<Optional<T>>generate(
            () -> {
              T item = null;
              while (!heads.isEmpty()
                  && (item == null || order.compare(item, heads.element().item()) == 0)) {
                Head<T> head = heads.remove();
                item = item == null ? head.item() : combine.apply(item, head.item());
                advance.accept(head.rest());
              }
              return Optional.ofNullable(item);
            })
        .takeWhile(Optional::isPresent)
        .map(Optional::orElseThrow);
  }
}
