/* The page's fixed parts, from the files beside this one. */
#ifndef REPORT_HTML_ASSETS_H
#define REPORT_HTML_ASSETS_H

extern const char page_style[], page_markup[], page_script[];

#endif
