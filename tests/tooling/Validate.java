import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.xml.XMLConstants;
import javax.xml.transform.stream.StreamSource;
import javax.xml.validation.Schema;
import javax.xml.validation.SchemaFactory;
import org.xml.sax.SAXException;

/** Takes a folder of XSDs and a list of definitions, and prints those that are refused. */
class Validate {
    public static void main(String[] arguments) throws Exception {
        var factory = SchemaFactory.newInstance(XMLConstants.W3C_XML_SCHEMA_NS_URI);
        Schema components = factory.newSchema(new File(arguments[0], "AutoComponent.xsd"));
        Schema types = factory.newSchema(new File(arguments[0], "AutoTypes.xsd"));
        Schema prefabs = factory.newSchema(new File(arguments[0], "AutoPrefabs.xsd"));
        for (String path : Files.readAllLines(Path.of(arguments[1]))) {
            Schema schema = path.endsWith(".AutoTypes.xml") ? types
                : path.endsWith(".AutoPrefabs.xml") ? prefabs : components;
            try {
                schema.newValidator().validate(new StreamSource(new File(path)));
            } catch (SAXException error) {
                System.out.println(path + "\t" + error.getMessage());
            }
        }
    }
}
