// SPDX-License-Identifier: GPL-2.0
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Random;

/** Sources FOLDER COUNT writes classes that keep every phase of javac busy; always the same. */
public class Sources {
    static final String[] MEMBERS = {
        "int sum@(List<? extends Number> items, int limit) {\n"
            + "  int total = #;\n"
            + "  for (Number item : items) {\n"
            + "    if (item.intValue() > limit && total % 3 != 0) total += item.intValue() << 2;\n"
            + "    else total -= limit > # ? limit : name.length();\n"
            + "  }\n"
            + "  return total + new ~().size();\n}",
        "Map<String, List<Integer>> group@(Collection<String> words) {\n"
            + "  return words.stream().filter(word -> word.length() > # % 5).map(String::trim)\n"
            + "    .collect(Collectors.groupingBy(word -> word + name,\n"
            + "      Collectors.mapping(String::length, Collectors.toList())));\n}",
        "String describe@(Kind kind, Object value) {\n"
            + "  switch (kind) {\n"
            + "  case SMALL: return \"small \" + value + #;\n"
            + "  case LARGE: return value instanceof ~ ? ((~) value).name : name;\n"
            + "  default: throw new IllegalStateException(kind + \" of \" + value);\n"
            + "  }\n}",
        "long read@(String text) throws IOException {\n"
            + "  try (BufferedReader reader = new BufferedReader(new StringReader(text))) {\n"
            + "    return Long.parseLong(reader.readLine()) * #L;\n"
            + "  } catch (NumberFormatException | NullPointerException error) {\n"
            + "    return -1;\n"
            + "  } finally {\n"
            + "    synchronized (this) { count++; }\n"
            + "  }\n}",
        "<T extends Comparable<? super T>> Iterator<T> sorted@(List<T> items) {\n"
            + "  final List<T> copy = new ArrayList<>(items);\n"
            + "  copy.sort(Comparator.naturalOrder());\n"
            + "  return new Iterator<T>() {\n"
            + "    int at = # % 2;\n"
            + "    @Override public boolean hasNext() { return at < copy.size(); }\n"
            + "    @Override public T next() { return copy.get(at++); }\n"
            + "  };\n}",
        "double[][] scale@(double[][] rows, Function<Integer, Double> weight) {\n"
            + "  for (int i = 0; i < rows.length; i++)\n"
            + "    for (int j = 0; j < rows[i].length; j++)\n"
            + "      rows[i][j] = Math.max(rows[i][j] * weight.apply(i + j), #.5);\n"
            + "  return rows;\n}",
    };

    public static void main(String[] args) throws IOException {
        Path folder = Files.createDirectories(Paths.get(args[0]));
        int count = Integer.parseInt(args[1]);
        Random random = new Random(1);
        for (int i = 0; i < count; i++) {
            StringBuilder text = new StringBuilder("package made;\n"
                + "import java.io.*;\nimport java.util.*;\n"
                + "import java.util.function.*;\nimport java.util.stream.*;\n"
                + "public class Made" + i + " {\nenum Kind { SMALL, LARGE, OTHER }\n"
                + "String name = \"\";\nint count;\nint size() { return count; }\n");
            for (int member = 0; member < 4; member++)
                text.append(MEMBERS[random.nextInt(MEMBERS.length)]
                    .replace("@(", member + "(")
                    .replace("#", Integer.toString(random.nextInt(1000)))
                    .replace("~", "Made" + random.nextInt(count))).append('\n');
            Files.write(folder.resolve("Made" + i + ".java"), (text + "}\n").getBytes("UTF-8"));
        }
    }
}
