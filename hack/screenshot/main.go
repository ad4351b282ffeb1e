// Command screenshot turns a captured terminal screen on stdin into SVG, for scripts/screenshot.
package main

import (
	"fmt"
	"html"
	"io"
	"log"
	"os"
	"strconv"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
)

const cellWidth, cellHeight, margin = 8.43, 18, 12

func main() {
	captured, err := io.ReadAll(os.Stdin)
	if err != nil || len(os.Args) != 4 {
		log.Fatal("usage: screenshot COLUMNS ROWS BACKGROUND < screen")
	}
	columns, _ := strconv.Atoi(os.Args[1]) // tmux has accepted both numbers.
	rows, _ := strconv.Atoi(os.Args[2])
	background, foreground := os.Args[3], "#dddddd"
	if background == "#ffffff" {
		foreground = "#1c1c1c"
	}
	screen := uv.NewScreenBuffer(columns, rows)
	uv.NewStyledString(string(captured)).Draw(screen, screen.Bounds())

	fmt.Printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%d" font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="14">`+"\n",
		float64(columns)*cellWidth+2*margin, rows*cellHeight+2*margin)
	fmt.Printf(`<rect width="100%%" height="100%%" rx="6" fill="%s"/>`+"\n", background)
	for y := range rows {
		for x := 0; x < columns; {
			style, start, text := screen.CellAt(x, y).Style, x, ""
			for ; x < columns && screen.CellAt(x, y).Style.Equal(&style); x++ {
				text += screen.CellAt(x, y).Content
			}
			drawRun(margin+float64(start)*cellWidth, margin+y*cellHeight, float64(x-start)*cellWidth, text, style, foreground, background)
		}
	}
	fmt.Println("</svg>")
}

func drawRun(x float64, y int, width float64, text string, style uv.Style, foreground, background string) {
	if style.Fg != nil {
		r, g, b, _ := style.Fg.RGBA()
		foreground = fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
	}
	if style.Attrs&uv.AttrReverse != 0 {
		fmt.Printf(`<rect x="%.1f" y="%d" width="%.1f" height="%d" fill="%s"/>`+"\n", x, y, width, cellHeight, foreground)
		foreground = background
	}
	weight := "normal"
	if style.Attrs&uv.AttrBold != 0 {
		weight = "bold"
	}
	if strings.TrimSpace(text) != "" {
		fmt.Printf(`<text x="%.1f" y="%d" textLength="%.1f" fill="%s" font-weight="%s" xml:space="preserve">%s</text>`+"\n", x, y+14, width, foreground, weight, html.EscapeString(text))
	}
}
