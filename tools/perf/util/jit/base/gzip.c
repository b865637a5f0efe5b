// SPDX-License-Identifier: GPL-2.0
#include "gzip.h"

#include <errno.h>
#include <zlib.h>

#define CHUNK 16384
/* Added to the size of the window, this asks for a gzip header. */
#define WITH_HEADER 16
#define MEMORY_LEVEL 8

int jit_gzip__write(const struct jit_buf *bytes, FILE *out, struct jit_diag *diag)
{
	z_stream stream = { .next_in = bytes->data };
	size_t left = bytes->size;
	uint8_t packed[CHUNK];
	int status = deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + WITH_HEADER,
				  MEMORY_LEVEL, Z_DEFAULT_STRATEGY);

	while (status == Z_OK) {
		/* zlib counts in 32 bits. */
		if (!stream.avail_in) {
			stream.avail_in = jit_min(left, UINT32_MAX);
			left -= stream.avail_in;
		}
		stream.next_out = packed;
		stream.avail_out = sizeof(packed);
		status = deflate(&stream, left ? Z_NO_FLUSH : Z_FINISH);
		fwrite(packed, 1, sizeof(packed) - stream.avail_out, out);
	}
	deflateEnd(&stream);
	if (status == Z_STREAM_END)
		return 0;
	return status == Z_MEM_ERROR ? -ENOMEM :
		jit_diag__error(diag, -EIO, "zlib cannot compress: %s", zError(status));
}

int jit_gzip__read(const struct jit_file *file, size_t most, struct jit_buf *out,
		   struct jit_diag *diag)
{
	z_stream stream = { .next_in = (Bytef *)file->data, .avail_in = jit_min(file->size, UINT32_MAX) };
	int status = inflateInit2(&stream, MAX_WBITS + WITH_HEADER), err = 0;
	uint8_t plain[CHUNK];

	while (status == Z_OK && out->size <= most && !out->failed) {
		stream.next_out = plain;
		stream.avail_out = jit_min(sizeof(plain), most + 1);
		status = inflate(&stream, Z_NO_FLUSH);
		jit_buf__bytes(out, plain, stream.next_out - plain);
		/* A file may hold several streams, which count as one. */
		if (status == Z_STREAM_END && stream.avail_in)
			status = inflateReset(&stream);
	}
	if (out->failed || status == Z_MEM_ERROR)
		err = -ENOMEM;
	else if (out->size > most)
		err = -EFBIG;
	else if (status == Z_BUF_ERROR)
		err = jit_diag__error(diag, -EINVAL, "%s is cut short", file->path);
	else if (status != Z_STREAM_END)
		err = jit_diag__error(diag, -EINVAL, "%s is damaged: %s", file->path,
				      stream.msg ? stream.msg : zError(status));
	inflateEnd(&stream);
	return err;
}
