public class Work {
    static int inner(int depth) {
        return depth < 2 ? depth : inner(depth - 1) + inner(depth - 2);
    }

    public static void main(String[] arguments) throws Exception {
        System.out.println(inner(38));
        if (arguments.length > 0) {
            System.in.read();
        }
    }
}
