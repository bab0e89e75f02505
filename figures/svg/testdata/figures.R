# Saves each figure as NAME.svg and NAME.png, at four times 96 dpi, in the current folder.
library(ggplot2)
library(grid)

figures <- list(
  points = function() {
    print(ggplot(mpg, aes(displ, hwy, colour = drv)) +
      geom_point(alpha = 0.6) +
      geom_smooth(method = "lm", formula = y ~ x, linetype = "dashed") +
      facet_wrap(~year))
  },
  raster = function() {
    print(ggplot(faithfuld, aes(waiting, eruptions, fill = density)) + geom_raster())
  },
  violins = function() {
    print(ggplot(mpg, aes(drv, hwy, fill = drv)) + geom_violin() + geom_boxplot(width = 0.2))
  },
  base = function() {
    image(volcano, main = "Maunga Whau")
    polypath(c(1, 5, 5, 1, NA, 2, 4, 4, 2) / 10, c(1, 1, 5, 5, NA, 2, 2, 4, 4) / 10,
             rule = "evenodd", col = "blue")
  },
  masks = function() {
    grid.rect(x = 0.1, width = 0.2, gp = gpar(fill = linearGradient(c("red", "blue"))))
    grid.circle(x = 0.9, r = 0.1, gp = gpar(fill = radialGradient(c("yellow", "darkgreen"))))
    pushViewport(viewport(mask = circleGrob(r = 0.3, gp = gpar(fill = "#000000c0"))))
    grid.raster(matrix(c("red", "green", "blue", "black"), 2), interpolate = FALSE)
  }
)

for (name in names(figures)) {
  svg(paste0(name, ".svg"), width = 5, height = 4)
  figures[[name]]()
  dev.off()
  png(paste0(name, ".png"), width = 5, height = 4, units = "in", res = 384, type = "cairo")
  figures[[name]]()
  dev.off()
}
