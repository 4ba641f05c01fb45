/* Preloaded into a server that has no option for it, this makes it listen on loopback alone. */
#include <arpa/inet.h>
#include <sys/syscall.h>
#include <unistd.h>

int bind(int fd, __CONST_SOCKADDR_ARG addr, socklen_t len)
{
    union {
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } address = {.v4 = *addr.__sockaddr_in__};

    if (address.v4.sin_family == AF_INET)
        inet_pton(AF_INET, "127.0.0.1", &address.v4.sin_addr);
    else if (address.v4.sin_family == AF_INET6)
        inet_pton(AF_INET6, "::ffff:127.0.0.1", &address.v6.sin6_addr);
    else
        return (int)syscall(SYS_bind, fd, addr.__sockaddr__, len);
    return (int)syscall(SYS_bind, fd, &address, len);
}
