import java.io.OutputStream;
import java.util.Collections;
import java.util.Iterator;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.util.SerializableConfiguration;

/**
 * Writes the parts of one task, byte for byte, which none of Spark's writers does. Each attempt at a task has files of
 * its own, and the driver takes only those that a successful one names. Janino compiles it, so it has no generics.
 */
public class PartWriter implements FlatMapFunction {
  private static final byte PART_CHANNEL = 0;
  private static final int BUFFER_BYTES = 1 << 16;

  private final SerializableConfiguration configuration;
  private final String directory;

  public PartWriter(SerializableConfiguration configuration, String directory) {
    this.configuration = configuration;
    this.directory = directory;
  }

  /**
   * Takes frames that each begin with their channel. Gives one text with the name and the partition folders of each
   * part, each followed by NUL.
   */
  public Iterator call(Object frames) throws Exception {
    FileSystem system = new Path(directory).getFileSystem(configuration.value());
    // That one would add files of checksums.
    if (system instanceof LocalFileSystem) system = ((LocalFileSystem) system).getRawFileSystem();
    StringBuilder written = new StringBuilder();
    OutputStream part = null;
    int parts = 0;
    try {
      for (Iterator rest = (Iterator) frames; rest.hasNext(); ) {
        byte[] frame = (byte[]) rest.next();
        if (frame[0] != PART_CHANNEL) {
          part.write(frame, 1, frame.length - 1);
          continue;
        }
        if (part != null) part.close();
        part = null;
        String name = TaskContext.get().taskAttemptId() + "-" + parts++;
        written.append(name + "\0" + new String(frame, 1, frame.length - 1, "UTF-8") + "\0");
        // An attempt that outlives its job must not make the directory again, where others could read it.
        Path path = new Path(directory, name);
        part = system.createNonRecursive(
            path, false, BUFFER_BYTES, system.getDefaultReplication(path), system.getDefaultBlockSize(path), null);
      }
    } finally {
      if (part != null) part.close();
    }
    return Collections.singletonList(written.toString()).iterator();
  }
}
