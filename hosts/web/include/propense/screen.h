/* The review screen: a small web server over a desk of propense/api.h, whose rules it follows. Link
 * propense::web. It compiles as C and as C++. */
#ifndef PROPENSE_SCREEN_H
#define PROPENSE_SCREEN_H

#include "propense/api.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct propense_screen propense_screen;

/* Any text may be NULL. */
typedef struct propense_screen_options {
  uint64_t size;
  int64_t port;       /* 0 picks a free one */
  const char* listen; /* an address of this machine; by default 127.0.0.1 */
  const char* origin; /* of a proxy before the screen, such as https://review.example.org */
  const char* secret; /* by default a new random one */
} propense_screen_options;

/* Serves from threads of its own. It borrows the desk until it is closed. */
PROPENSE_EXPORT propense_status propense_screen_open(const propense_desk* desk,
                                                     const propense_screen_options* options,
                                                     propense_screen** screen);
/* The link for reviewers, with the secret. It lasts as long as the screen. */
PROPENSE_EXPORT const char* propense_screen_address(const propense_screen* screen);
/* Finishes the requests that are under way, and frees the screen. Takes NULL too. */
PROPENSE_EXPORT void propense_screen_close(propense_screen* screen);
/* Of this thread's last failure to open one. */
PROPENSE_EXPORT const char* propense_screen_error(void);

#ifdef __cplusplus
}
#endif

#endif
