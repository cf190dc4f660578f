IMAGE_HOST = "https://images.example.com"
THUMBNAIL_WIDTH = 192
