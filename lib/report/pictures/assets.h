/* SPDX-License-Identifier: MIT */
/* The scripts and styles of this folder, which local.am turns into strings. */
#ifndef PICTURES_ASSETS_H
#define PICTURES_ASSETS_H

extern const char asset_page_script[];
extern const char asset_page_style[];
extern const char asset_svg_style[];

#endif
