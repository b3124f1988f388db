// Iceberg's own REST servlet, over its JDBC catalog. Its RESTCatalogServer class would listen on every interface.
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;

public class RestServer {
  /** The arguments are the catalog's properties, as key=value. It prints its address, and ends with its input. */
  public static void main(String[] arguments) throws Exception {
    Map<String, String> properties = new HashMap<>();
    for (String argument : arguments) {
      String[] pair = argument.split("=", 2);
      properties.put(pair[0], pair[1]);
    }
    var catalog = CatalogUtil.buildIcebergCatalog("java", properties, new Configuration());
    var handler = new ServletContextHandler();
    handler.addServlet(new RESTCatalogServlet(new RESTCatalogAdapter(catalog)), "/*");
    var server = new Server(new InetSocketAddress("127.0.0.1", 0));
    server.setHandler(handler);
    server.start();
    var channel = (ServerSocketChannel) server.getConnectors()[0].getTransport();
    var bound = (InetSocketAddress) channel.getLocalAddress();
    System.out.println("Listening on http://" + bound.getAddress().getHostAddress() + ":" + bound.getPort());
    System.in.readAllBytes();
    Runtime.getRuntime().halt(0);
  }
}
