import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;

/** Plans a filtered scan with Iceberg Java and no Spark session, and prints the files that it would read. */
public class Plan {
  public static void main(String[] args) throws Exception {
    Table table = new HadoopTables(new Configuration()).load(args[0]);
    Expression filter =
        Expressions.and(
            Expressions.greaterThan(args[1], Long.parseLong(args[2])),
            Expressions.lessThan(args[3], Long.parseLong(args[4])));
    StringBuilder paths = new StringBuilder();
    try (CloseableIterable<FileScanTask> tasks = table.newScan().filter(filter).planFiles()) {
      for (FileScanTask task : tasks) paths.append(task.file().location()).append('\n');
    }
    System.out.print(paths);
  }
}
