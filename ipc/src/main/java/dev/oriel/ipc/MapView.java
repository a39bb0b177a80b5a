package dev.oriel.ipc;

import static java.lang.foreign.MemorySegment.ofArray;

import dev.oriel.ipc.map.Scan;
import java.lang.foreign.MemorySegment;
import java.util.AbstractCollection;
import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Set;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.ConcurrentMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** See {@link SharedMap#asMap}. A call that returns the old value repeats until it has replaced exactly that. */
final class MapView<K, V> extends AbstractMap<K, V> implements ConcurrentMap<K, V> {
    private static final int USUAL_VALUE_BYTES = 128;

    private final SharedMap map;
    private final Codec<K> keys;
    private final Codec<V> values;

    MapView(SharedMap map, Codec<K> keys, Codec<V> values) {
        this.map = map;
        this.keys = keys;
        this.values = values;
    }

    /** An object of another type fails in the codec, with a {@code ClassCastException}. */
    @SuppressWarnings("unchecked")
    private static <T> byte[] encode(Codec<T> codec, Object object) {
        return codec.encode((T) object);
    }

    private byte @Nullable [] read(byte[] key) {
        for (byte[] value = new byte[USUAL_VALUE_BYTES]; ; ) {
            int length = (int) map.get(ofArray(key), ofArray(value));
            if (length == SharedMap.ABSENT) {
                return null;
            } else if (length <= value.length) {
                return length == value.length ? value : Arrays.copyOf(value, length);
            }
            value = new byte[length];
        }
    }

    private @Nullable V decode(byte @Nullable [] value) {
        return value == null ? null : values.decode(value);
    }

    @Override
    public int size() {
        return Math.clamp(map.size(), 0, Integer.MAX_VALUE);
    }

    @Override
    public boolean containsKey(Object key) {
        return map.get(ofArray(encode(keys, key)), ofArray(new byte[0])) != SharedMap.ABSENT;
    }

    @Override
    public boolean containsValue(Object value) {
        byte[] wanted = encode(values, value);
        for (Iterator<byte[]> all = new Cursor<>(Scan.Entry::value); all.hasNext(); ) {
            if (Arrays.equals(all.next(), wanted)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public @Nullable V get(Object key) {
        return decode(read(encode(keys, key)));
    }

    @Override
    public @Nullable V put(K key, V value) {
        return swap(keys.encode(key), values.encode(value), true, true);
    }

    @Override
    public @Nullable V putIfAbsent(K key, V value) {
        return swap(keys.encode(key), values.encode(value), true, false);
    }

    @Override
    public @Nullable V replace(K key, V value) {
        return swap(keys.encode(key), values.encode(value), false, true);
    }

    private @Nullable V swap(byte[] key, byte[] value, boolean ifAbsent, boolean ifPresent) {
        while (true) {
            byte[] old = read(key);
            V decoded = decode(old); // first, so that a value of another type is left as it is
            if (old == null
                    ? !ifAbsent || map.putIfAbsent(ofArray(key), ofArray(value))
                    : !ifPresent || map.replace(ofArray(key), ofArray(old), ofArray(value))) {
                return decoded;
            }
        }
    }

    @Override
    public boolean replace(K key, V expected, V value) {
        return map.replace(ofArray(keys.encode(key)), ofArray(values.encode(expected)), ofArray(values.encode(value)));
    }

    @Override
    public @Nullable V remove(Object key) {
        byte[] bytes = encode(keys, key);
        while (true) {
            byte[] old = read(bytes);
            V decoded = decode(old);
            if (old == null || map.remove(ofArray(bytes), ofArray(old))) {
                return decoded;
            }
        }
    }

    @Override
    public boolean remove(Object key, @Nullable Object expected) {
        return expected != null && map.remove(ofArray(encode(keys, key)), ofArray(encode(values, expected)));
    }

    /** The inherited method expects the old object, encoded again. That never matches if the function changes it. */
    @Override
    public @Nullable V compute(K key, BiFunction<? super K, ? super @Nullable V, ? extends @Nullable V> function) {
        byte[] bytes = keys.encode(key);
        while (true) {
            byte[] old = read(bytes);
            V value = function.apply(key, old == null ? null : values.decode(old.clone()));
            if (tryChange(ofArray(bytes), old, value == null ? null : values.encode(value))) {
                return value;
            }
        }
    }

    private boolean tryChange(MemorySegment key, byte @Nullable [] old, byte @Nullable [] value) {
        if (old == null) {
            return value == null || map.putIfAbsent(key, ofArray(value));
        }
        return value == null ? map.remove(key, ofArray(old)) : map.replace(key, ofArray(old), ofArray(value));
    }

    @Override
    public @Nullable V computeIfPresent(K key, BiFunction<? super K, ? super V, ? extends @Nullable V> function) {
        Objects.requireNonNull(function);
        return compute(key, (_, old) -> old == null ? null : function.apply(key, old));
    }

    @Override
    public @Nullable V merge(K key, V value, BiFunction<? super V, ? super V, ? extends @Nullable V> function) {
        Objects.requireNonNull(value);
        Objects.requireNonNull(function);
        return compute(key, (_, old) -> old == null ? value : function.apply(old, value));
    }

    @Override
    public void replaceAll(BiFunction<? super K, ? super V, ? extends V> function) {
        Objects.requireNonNull(function);
        for (K key : keySet()) {
            computeIfPresent(key, (_, old) -> Objects.requireNonNull(function.apply(key, old)));
        }
    }

    @Override
    public void clear() {
        map.forEach((key, _) -> map.remove(key));
    }

    @Override
    public Set<K> keySet() {
        return new SetView<>(entry -> keys.decode(entry.key())) {
            @Override
            public boolean contains(Object key) {
                return containsKey(key);
            }

            @Override
            public boolean remove(Object key) {
                return map.remove(ofArray(encode(keys, key)));
            }
        };
    }

    @Override
    public Set<Entry<K, V>> entrySet() {
        return new SetView<>(entry -> new WritingEntry(keys.decode(entry.key()), values.decode(entry.value()))) {
            @Override
            public boolean contains(Object object) {
                return object instanceof Entry<?, ?> entry
                        && Arrays.equals(read(encode(keys, entry.getKey())), encode(values, entry.getValue()));
            }

            @Override
            public boolean remove(Object object) {
                return object instanceof Entry<?, ?> entry && MapView.this.remove(entry.getKey(), entry.getValue());
            }
        };
    }

    @Override
    public Collection<V> values() {
        return new AbstractCollection<>() {
            @Override
            public Iterator<V> iterator() {
                return new Cursor<>(entry -> values.decode(entry.value()));
            }

            @Override
            public Spliterator<V> spliterator() {
                return unsized(iterator(), 0);
            }

            @Override
            public boolean contains(Object value) {
                return containsValue(value);
            }

            @Override
            public int size() {
                return MapView.this.size();
            }
        };
    }

    /** A stream that relied on the size would fail if the map changed. */
    private static <T> Spliterator<T> unsized(Iterator<T> iterator, int characteristics) {
        return Spliterators.spliteratorUnknownSize(
                iterator, characteristics | Spliterator.CONCURRENT | Spliterator.NONNULL);
    }

    private abstract class SetView<T> extends AbstractSet<T> {
        private final Function<Scan.Entry, T> element;

        SetView(Function<Scan.Entry, T> element) {
            this.element = element;
        }

        @Override
        public Iterator<T> iterator() {
            return new Cursor<>(element);
        }

        @Override
        public Spliterator<T> spliterator() {
            return unsized(iterator(), Spliterator.DISTINCT);
        }

        @Override
        public int size() {
            return MapView.this.size();
        }
    }

    private final class Cursor<T> implements Iterator<T> {
        private final Scan scan = map.newScan();
        private final Function<Scan.Entry, T> element;
        private Scan.@Nullable Entry next;
        private Scan.@Nullable Entry last;

        Cursor(Function<Scan.Entry, T> element) {
            this.element = element;
        }

        @Override
        public boolean hasNext() {
            next = next != null ? next : map.advance(scan);
            return next != null;
        }

        @Override
        public T next() {
            Scan.Entry entry = next != null ? next : map.advance(scan);
            if (entry == null) {
                throw new NoSuchElementException();
            }
            next = null;
            last = entry;
            return element.apply(entry);
        }

        @Override
        public void remove() {
            if (last == null) {
                throw new IllegalStateException("There is no entry to remove");
            }
            map.remove(ofArray(last.key()));
            last = null;
        }
    }

    @SuppressWarnings("serial") // never serialized
    private final class WritingEntry extends SimpleEntry<K, V> {
        WritingEntry(K key, V value) {
            super(key, value);
        }

        @Override
        public V setValue(V value) {
            map.put(ofArray(keys.encode(getKey())), ofArray(values.encode(value)));
            return super.setValue(value);
        }
    }
}
