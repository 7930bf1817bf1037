import java.io.IOException;
import java.util.Iterator;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.util.SerializableConfiguration;

/**
 * Gives byte ranges of files in blocks, which none of Hadoop's input formats does. Janino compiles it, so it has no
 * generics.
 */
public class RangeReader implements FlatMapFunction {
  private static final int BLOCK_BYTES = 1 << 20;

  private final SerializableConfiguration configuration;

  public RangeReader(SerializableConfiguration configuration) {
    this.configuration = configuration;
  }

  /** Takes a path, a begin and an end for each range, all separated by NUL. No block spans two ranges. */
  public Iterator call(Object ranges) {
    final String[] fields = ((String) ranges).split("\0");
    return new Iterator() {
      private int field;
      private Path path;
      private FSDataInputStream stream;
      private long left;

      public boolean hasNext() {
        try {
          for (; left == 0; field += 3) {
            if (stream != null) stream.close();
            stream = null;
            if (field + 3 > fields.length) return false;
            path = new Path(fields[field]);
            long begin = Long.parseLong(fields[field + 1]);
            left = Long.parseLong(fields[field + 2]) - begin;
            stream = path.getFileSystem(configuration.value()).open(path);
            stream.seek(begin);
          }
          return true;
        } catch (IOException error) {
          throw new RuntimeException(path + ": cannot open: " + error, error);
        }
      }

      public Object next() {
        byte[] block = new byte[(int) Math.min(left, (long) BLOCK_BYTES)];
        try {
          stream.readFully(block);
        } catch (IOException error) {
          throw new RuntimeException(path + ": cannot read: " + error, error);
        }
        left -= block.length;
        return block;
      }
    };
  }
}
