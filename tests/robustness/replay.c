/* Runs files through the fuzz targets, with any compiler. usage: replay FILE... */
#include "base/file.h"
#include "fuzz_targets.h"
#include <err.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	LLVMFuzzerInitialize(&argc, &argv);
	for (int i = 1; i < argc; i++) {
		struct stat status;
		FILE *file = fopen(argv[i], "rb");
		if (!file || fstat(fileno(file), &status))
			err(1, "%s", argv[i]);
		/* Of the exact size, so that a sanitizer sees a read past the end. */
		SM_AUTO_FREE uint8_t *data = malloc((size_t)status.st_size);
		size_t size = fread(data, 1, (size_t)status.st_size, file);
		fclose(file);
		LLVMFuzzerTestOneInput(data, size);
	}
	return 0;
}
