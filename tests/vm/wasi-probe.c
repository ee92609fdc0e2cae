// A WASI module for tests, without a C library.
//   read PATH, write PATH   tries a file in the first granted folder, and exits with WASI's error number
//   echo                    copies standard input to standard output

#define WASI(name) __attribute__((import_module("wasi_snapshot_preview1"), import_name(#name))) name

struct Buffer {
    const char *data;
    int size;
};

int WASI(args_get)(char **arguments, char *storage);
int WASI(fd_read)(int fd, const struct Buffer *buffers, int count, int *done);
int WASI(fd_write)(int fd, const struct Buffer *buffers, int count, int *done);
int WASI(path_open)(int folder, int lookup, const char *path, int length, int flags, long long rights,
                    long long inherited, int fdFlags, int *fd);
_Noreturn void WASI(proc_exit)(int status);

enum { firstGrant = 3, followLinks = 1, create = 1, rightToRead = 1 << 1, rightToWrite = 1 << 6 };

static char *arguments[8];
static char storage[1024];
static char data[1024];

static int copy(int from, int to)
{
    struct Buffer buffer = {data, sizeof data};
    int written;
    return fd_read(from, &buffer, 1, &buffer.size) || fd_write(to, &buffer, 1, &written);
}

void _start(void)
{
    args_get(arguments, storage);
    const char mode = arguments[1][0];
    if (mode == 'e')
        proc_exit(copy(0, 1));

    int length = 0;
    while (arguments[2][length])
        ++length;
    int file;
    const int writing = mode == 'w';
    const int error = path_open(firstGrant, followLinks, arguments[2], length, writing ? create : 0,
                                writing ? rightToWrite : rightToRead, 0, 0, &file);
    proc_exit(error ? error : writing ? copy(0, file) : copy(file, 1));
}
