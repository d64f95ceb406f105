# "Light" and "dark", in German. The nouns have one gender, so that each word has one form.
experiment: german
studies: [size]
seeds: [0]
size:
  models: [film]
  settings: [A, H]
  scale:
    measure: lightness
    template: Die {colour} {shape} ist eine {adjective} {noun}
    words:
      light: helle
      dark: dunkle
      red: rote
      blue: blaue
      yellow: gelbe
      green: grüne
      magenta: violette
      circle: Kreisfläche
      rectangle: Rechteckfläche
      square: Quadratfläche
      triangle: Dreiecksfläche
