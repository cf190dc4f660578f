from shop import settings


def thumbnail_url(sku):
    return f"{settings.IMAGE_HOST}/{sku}.jpg?w={settings.THUMBNAIL_WIDTH}"
